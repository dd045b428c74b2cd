# Links a Python module for Linux to the system's unwinder, libgcc_s, and not to Zig's own.
#
# When Python exits, glibc ends each daemon thread by unwinding it with libgcc_s. That crashes in any function
# that was linked to another unwinder. The linker needs only the names, so it is given an empty stand-in.
set(unwinder ${CMAKE_BINARY_DIR}/CMakeFiles/unwinder)
set(functions DeleteException GetIP GetLanguageSpecificData GetRegionStart RaiseException Resume SetGR SetIP)
list(TRANSFORM functions REPLACE ".+" "void _Unwind_\\0(void) {}\n")
file(WRITE ${unwinder}.c ${functions})
file(WRITE ${unwinder}.map "GCC_3.0 { global: _Unwind_*; };")
execute_process(COMMAND ${ZIG} cc -target ${ZIG_TARGET} -shared -nostdlib ${unwinder}.c -o ${unwinder}.so
                        -Wl,-soname,libgcc_s.so.1 -Wl,--version-script=${unwinder}.map
                COMMAND_ERROR_IS_FATAL ANY)
string(APPEND CMAKE_MODULE_LINKER_FLAGS " \"${unwinder}.so\"")
