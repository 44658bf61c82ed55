# The CMake package of cxx2cl. `cxx2cl --cmake-dir` prints this folder.
#
#   cxx2cl_add_kernels(<target> SOURCES <file>...
#                      [EMBED] [LAYOUT] [NO_VERIFY] [OUTPUT_DIRECTORY <dir>]
#                      [INCLUDE_DIRECTORIES <dir>...] [DEFINITIONS <name[=value]>...]
#                      [OPTIONS <flag>...])
#
# Each name.clpp gives name.cl, or with EMBED name.cl.h, which defines name_source and
# name_source_size. LAYOUT adds name_layout.h. <target> is a new interface library: what links to
# it is built after these files, and can include them.

if(CMAKE_VERSION VERSION_LESS 3.20)
  set(cxx2cl_FOUND FALSE)
  set(cxx2cl_NOT_FOUND_MESSAGE "cxx2cl needs CMake 3.20 or later, for dependency files")
  return()
endif()

# The hints are the scripts of the Python environment that holds this file.
find_program(CXX2CL_EXECUTABLE cxx2cl
  HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../../../bin" "${CMAKE_CURRENT_LIST_DIR}/../../../../Scripts"
  DOC "The cxx2cl program")
if(NOT CXX2CL_EXECUTABLE)
  set(cxx2cl_FOUND FALSE)
  set(cxx2cl_NOT_FOUND_MESSAGE "the cxx2cl program is not on PATH; set CXX2CL_EXECUTABLE")
  return()
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

# A generator expression may give any number of values, and each needs the flag.
function(_cxx2cl_append_flags list flag value)
  if(value MATCHES "\\$<")
    set(values "$<FILTER:${value},INCLUDE,.>")
    set(item "$<$<NOT:$<STREQUAL:${values},>>:${flag}$<JOIN:${values},$<SEMICOLON>${flag}>>")
  else()
    set(item "${flag}${value}")
  endif()
  set(${list} ${${list}} "${item}" PARENT_SCOPE)
endfunction()

function(cxx2cl_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg
    "EMBED;LAYOUT;NO_VERIFY" "OUTPUT_DIRECTORY" "SOURCES;INCLUDE_DIRECTORIES;DEFINITIONS;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "usage: cxx2cl_add_kernels(<target> SOURCES <file>... [options])")
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.kernels")
  if(arg_OUTPUT_DIRECTORY)
    cmake_path(ABSOLUTE_PATH arg_OUTPUT_DIRECTORY
      BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" OUTPUT_VARIABLE folder)
  endif()

  set(flags ${arg_OPTIONS})
  foreach(directory IN LISTS arg_INCLUDE_DIRECTORIES)
    if(NOT directory MATCHES "^\\$<")
      cmake_path(ABSOLUTE_PATH directory)
    endif()
    _cxx2cl_append_flags(flags -I "${directory}")
  endforeach()
  foreach(definition IN LISTS arg_DEFINITIONS)
    string(REGEX REPLACE "^-D" "" definition "${definition}")
    _cxx2cl_append_flags(flags -D "${definition}")
  endforeach()

  set(all_outputs "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source STEM LAST_ONLY name)
    set(output "${folder}/${name}.cl")
    set(own_flags "")
    if(arg_EMBED)
      string(MAKE_C_IDENTIFIER "${name}_source" array)
      string(APPEND output ".h")
      list(APPEND own_flags --embed "${array}")
    endif()
    if(arg_NO_VERIFY)
      list(APPEND own_flags --no-verify)
    endif()
    if(output IN_LIST all_outputs)
      message(FATAL_ERROR "cxx2cl_add_kernels: two sources of ${target} are both named ${name}")
    endif()

    add_custom_command(
      OUTPUT "${output}"
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
      COMMAND "${CXX2CL_EXECUTABLE}" "${source}" -o "${output}" -MMD -MF "${output}.d"
              ${own_flags} ${flags}
      DEPENDS "${source}" "${CXX2CL_EXECUTABLE}"
      DEPFILE "${output}.d"
      COMMENT "Transpiling ${name}"
      COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND all_outputs "${output}")

    if(arg_LAYOUT)
      # The output above is rewritten whenever the source or one of its headers changes.
      add_custom_command(
        OUTPUT "${folder}/${name}_layout.h"
        COMMAND "${CXX2CL_EXECUTABLE}" layout "${source}" -o "${folder}/${name}_layout.h" ${flags} -w
        DEPENDS "${output}"
        COMMENT "Writing the struct layouts of ${name}"
        COMMAND_EXPAND_LISTS VERBATIM)
      list(APPEND all_outputs "${folder}/${name}_layout.h")
    endif()
  endforeach()

  add_custom_target(${target}_transpile ALL DEPENDS ${all_outputs})
  add_library(${target} INTERFACE)
  add_dependencies(${target} ${target}_transpile)
  target_include_directories(${target} INTERFACE "${folder}")
endfunction()

cmake_policy(POP)
