# For FetchContent and add_subdirectory: builds the library with cargo, and defines the targets of an install,
# clfftx::clfftx, clfftx::static and clFFT. To install clfftx, use the Makefile.
cmake_minimum_required(VERSION 3.18)
project(clfftx C)

find_package(OpenCL REQUIRED)
find_program(CLFFTX_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" DOC "Rust's cargo, from https://rustup.rs" REQUIRED)
set(CLFFTX_RUST_TARGET "" CACHE STRING "Rust's target, if it is not this machine's, such as i686-pc-windows-msvc")
set(CLFFTX_CARGO_PROFILE release CACHE STRING "release, or dev for a library that builds faster and plans slowly")
set(CLFFTX_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/target" CACHE PATH "Where cargo builds")

set(options --profile ${CLFFTX_CARGO_PROFILE} --target-dir "${CLFFTX_CARGO_TARGET_DIR}")
set(folder "${CLFFTX_CARGO_TARGET_DIR}")
if(CLFFTX_RUST_TARGET)
  list(APPEND options --target ${CLFFTX_RUST_TARGET})
  string(APPEND folder "/${CLFFTX_RUST_TARGET}")
endif()
string(REGEX REPLACE "^dev$" debug profile_folder ${CLFFTX_CARGO_PROFILE})
string(APPEND folder "/${profile_folder}")

set(static "${folder}/${CMAKE_STATIC_LIBRARY_PREFIX}clfftx${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(shared "${folder}/libclfftx${CMAKE_SHARED_LIBRARY_SUFFIX}")
set(import "")
if(WIN32)
  set(shared "${folder}/clfftx.dll")
  set(import "${folder}/${CMAKE_STATIC_LIBRARY_PREFIX}clfftx.dll${CMAKE_STATIC_LIBRARY_SUFFIX}")
  set(static_needs ntdll userenv ws2_32 advapi32 dbghelp shell32 ole32)
elseif(APPLE)
  set(static_needs "")
else()
  set(static_needs gcc_s pthread dl m rt util)
endif()

add_custom_target(clfftx-cargo
  COMMAND "${CLFFTX_CARGO}" build --locked --package clfftx --features c-api ${options}
  BYPRODUCTS "${shared}" "${static}" ${import}
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)

function(clfftx_import name kind file)
  add_library(${name} ${kind} IMPORTED GLOBAL)
  add_dependencies(${name} clfftx-cargo)
  set_target_properties(${name} PROPERTIES
    IMPORTED_LOCATION "${file}"
    INTERFACE_INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/include"
    INTERFACE_LINK_LIBRARIES OpenCL::OpenCL)
endfunction()

foreach(name clfftx::clfftx clFFT)
  clfftx_import(${name} SHARED "${shared}")
  if(WIN32)
    set_property(TARGET ${name} PROPERTY IMPORTED_IMPLIB "${import}")
  elseif(APPLE)
    set_property(TARGET ${name} PROPERTY IMPORTED_SONAME @rpath/libclfftx.dylib)
  else()
    set_property(TARGET ${name} PROPERTY IMPORTED_NO_SONAME TRUE)
  endif()
endforeach()

clfftx_import(clfftx::static STATIC "${static}")
target_compile_definitions(clfftx::static INTERFACE CLFFT_STATIC)
target_link_libraries(clfftx::static INTERFACE ${static_needs})
