# Writes STUBS, which defines each function of Maya's that FILES use and do not define. Each refuses by name.
# A class's missing table of virtual functions gets one whose every entry does the same.
cmake_minimum_required(VERSION 3.22)
list(FILTER FILES EXCLUDE REGEX "\\.[gp]ch$")

function(maya_symbols result)
  execute_process(COMMAND ${NM} --format=just-symbols ${ARGN} ${FILES} OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "_Z(NK?|T[VI]N)8Autodesk[A-Za-z0-9_]*" symbols "${text}")
  list(REMOVE_DUPLICATES symbols)
  set(${result} ${symbols} PARENT_SCOPE)
endfunction()

maya_symbols(missing --undefined-only)
maya_symbols(defined --defined-only)
list(REMOVE_ITEM missing ${defined})
list(SORT missing)
set(names "")
if(missing)
  execute_process(COMMAND c++filt ${missing} OUTPUT_VARIABLE names COMMAND_ERROR_IS_FATAL ANY)
endif()
string(REGEX REPLACE "Autodesk::Maya::OpenMaya[0-9]+::" "" names "${names}")
string(REGEX MATCHALL "[^\n]+" names "${names}")

set(source "namespace standin { [[noreturn]] void refuseCall(const char* name); }\n")
set(count 0)
foreach(symbol name IN ZIP_LISTS missing names)
  math(EXPR count "${count} + 1")
  set(body "{ standin::refuseCall(\"${name}\"); }")
  if(symbol MATCHES "^_ZT")
    string(REPEAT "stub${count}, " 128 entries)
    string(APPEND source "static void stub${count}() ${body}\n"
                         "void (*table${count}[])() asm(\"${symbol}\") = {${entries}};\n")
  elseif(name MATCHES "\\(") # A missing constant is left for the loader to name.
    string(APPEND source "void stub${count}() asm(\"${symbol}\");\nvoid stub${count}() ${body}\n")
  endif()
endforeach()
file(WRITE ${STUBS} "${source}")
