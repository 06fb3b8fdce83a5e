# ldconfig caches a file under its soname alone, so each soname is a complete library of its own.

AMD_SONAMES = $(addprefix libclAmdFft.Runtime.so.,1 1.8.291 1.10.321)
OTHER_LIBRARIES = $(addprefix $(OUT)/lib/,libclfftx.so.0 $(AMD_SONAMES))
LIBRARIES = $(OUT)/lib/libclFFT.so.2 $(OTHER_LIBRARIES)
SHARED_DIR = $(LIBDIR)
LINKS = libclFFT.so:libclFFT.so.2 libclFFT.so.2.12.2:libclFFT.so.2 libclAmdFft.Runtime.so:libclAmdFft.Runtime.so.1 \
    libclfftx.so:libclfftx.so.0 libclFFT.a:libclfftx.a
LIB_FILES = $(OUT)/lib/clfftx/redirect.so
STATIC_NEEDS = -lgcc_s -lpthread -ldl -lm -lrt -lutil
shared_file = lib$(1).so.$(if $(filter clFFT,$(1)),2,0)
loaded_as = $(shared_file)

# The other files defer to a libclFFT.so.2 beside them, so that all names share one set of plans. Before 2.32, glibc
# crashes when it opens such a filter, so the archives for every glibc do without.
GLIBC_MINOR := $(if $(CLFFTX_PLATFORM),17,$(shell getconf GNU_LIBC_VERSION 2>/dev/null | cut -d. -f2))
ifeq ($(shell test 0$(GLIBC_MINOR) -ge 32 && echo yes),yes)
$(OTHER_LIBRARIES): private SHARE_PLANS = -Wl,--auxiliary='$$ORIGIN/libclFFT.so.2'
endif

$(OUT)/lib/exports.map: $(EXPORTS)
	{ echo '{ global:'; sed 's/$$/;/' $<; echo 'local: *; };'; } >$@

# nodelete: `dlclose` must not reset the registry, or handles would be reused.
# symbolic: a host's variable named like one of our functions must not capture a `_pfn`.
$(LIBRARIES): $(OUT)/lib/exports.map
	$(CC) -shared -o $@ -Wl,-soname,$(@F),--version-script=$<,-Bsymbolic,-z,nodelete,-z,defs,-z,now,--gc-sections,-S \
	    $(SHARE_PLANS) $(LDFLAGS) $$(sed 's/^/-Wl,-u,/' $(EXPORTS)) $(STATIC_LIBRARY) $(STATIC_NEEDS)

$(OUT)/lib/clfftx/redirect.so: packaging/redirect.c packaging/forward.c packaging/forward.h $(HEADERS) | $(OPENCL_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(WARNINGS) -DCL_TARGET_OPENCL_VERSION=120 -Iinclude $(OPENCL_HEADERS:%=-I%) -shared -fPIC $(LDFLAGS) \
	    -o $@ $(filter %.c,$^) -ldl
