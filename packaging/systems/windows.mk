# Each DLL is the whole library, and needs only what Windows has.

DLL_NAMES = clFFT clAmdFft.Runtime clfftx
LIBRARIES = $(DLL_NAMES:%=$(OUT)/lib/%.dll)
SHARED_DIR = $(BINDIR)
LIB_FILES = $(DLL_NAMES:%=$(OUT)/lib/lib%.dll.a) $(DLL_NAMES:%=$(OUT)/lib/%.lib)
STATIC_NEEDS = -lntdll -luserenv -lws2_32 -ladvapi32 -ldbghelp -lshell32 -lole32
shared_file = $(call from_libdir,$(BINDIR))/$(1).dll
loaded_as = $(1).dll
EXE = .exe
.SECONDARY: $(DLL_NAMES:%=$(OUT)/lib/%.def) $(DLL_NAMES:%=$(OUT)/lib/%.version.o)

$(OUT)/lib/%.def: $(EXPORTS)
	{ echo 'LIBRARY "$*.dll"'; echo EXPORTS; sed 's/_pfn$$/& DATA/' $<; } >$@

$(OUT)/lib/%.version.o: packaging/systems/version.rc.in Cargo.toml
	@mkdir -p $(@D)
	sed "s/@NAME@/$*/; s/@VERSION@/$(VERSION)/; s/@NUMBERS@/$$(echo $(VERSION) | tr . ,)/" $< | $(WINDRES) -O coff -o $@

$(OUT)/lib/%.dll $(OUT)/lib/lib%.dll.a: $(OUT)/lib/%.def $(OUT)/lib/%.version.o
	$(CC) -shared -static-libgcc -o $(@D)/$*.dll -Wl,--out-implib,$(@D)/lib$*.dll.a,--gc-sections,-S $(LDFLAGS) \
	    $^ $(STATIC_LIBRARY) $(STATIC_NEEDS)

# MSVC's linker needs its own format.
$(OUT)/lib/%.lib: $(OUT)/lib/%.def
	llvm-dlltool -m $(if $(filter i686,$(PROCESSOR)),i386,i386:x86-64) -d $< -l $@
