# A program records a library's install name, so clFFT and clfftx each have a file. The other names are links.

LIBRARIES = $(OUT)/lib/libclFFT.2.dylib $(OUT)/lib/libclfftx.0.dylib
SHARED_DIR = $(LIBDIR)
LINKS = libclFFT.dylib:libclFFT.2.dylib libclFFT.$(API_VERSION).dylib:libclFFT.2.dylib \
    libclAmdFft.Runtime.dylib:libclFFT.2.dylib libclfftx.dylib:libclfftx.0.dylib libclFFT.a:libclfftx.a
STATIC_NEEDS = -lSystem
shared_file = lib$(1).$(if $(filter clFFT,$(1)),2,0).dylib
loaded_as = @rpath/$(shared_file)

$(OUT)/lib/libclFFT.2.dylib: private VERSIONS = -compatibility_version 2.0.0 -current_version $(API_VERSION)
$(OUT)/lib/libclfftx.0.dylib: private VERSIONS = -current_version $(VERSION)

$(OUT)/lib/exports.list: $(EXPORTS)
	sed 's/^/_/' $< >$@

$(LIBRARIES): $(OUT)/lib/exports.list
	$(LD) -dylib -o $@ -install_name @rpath/$(@F) $(VERSIONS) -exported_symbols_list $< -dead_strip -S -x \
	    -headerpad 1000 $$(sed 's/^/-u /' $<) $(STATIC_LIBRARY) $(STATIC_NEEDS)
