# The CMake package of cxx2cl. `cxx2cl --cmake-dir` prints this folder.
#
#   cxx2cl_add_kernels(<target> SOURCES <file>...
#                      [EMBED] [LAYOUT] [NO_VERIFY] [OUTPUT_DIRECTORY <dir>]
#                      [INCLUDE_DIRECTORIES <dir>...] [DEFINITIONS <name[=value]>...]
#                      [OPTIONS <flag>...])
#
# Each name.clpp gives name.cl, or with EMBED name.cl.h, which defines name_source and
# name_source_size. LAYOUT adds name_layout.h. <target> is a new interface library: what links to
# it is built after these files, and can include them. A source's own properties
# COMPILE_DEFINITIONS, COMPILE_OPTIONS and INCLUDE_DIRECTORIES apply to it too.
#
# What links to cxx2cl::host can include <cxx2cl/host>.

get_property(_cxx2cl_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
if(CMAKE_VERSION VERSION_LESS 3.20 OR (_cxx2cl_multi_config AND CMAKE_VERSION VERSION_LESS 3.21))
  set(cxx2cl_FOUND FALSE)
  set(cxx2cl_NOT_FOUND_MESSAGE
    "for dependency files, cxx2cl needs CMake 3.20, or 3.21 with a multi-config generator")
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

if(NOT TARGET cxx2cl::host)
  cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH _cxx2cl_package)
  add_library(cxx2cl::host INTERFACE IMPORTED)
  target_include_directories(cxx2cl::host INTERFACE "${_cxx2cl_package}/host_include")
  target_compile_features(cxx2cl::host INTERFACE cxx_std_17)
endif()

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

function(_cxx2cl_flags result options directories definitions)
  set(flags ${options})
  foreach(directory IN LISTS directories)
    if(NOT directory MATCHES "^\\$<")
      cmake_path(ABSOLUTE_PATH directory)
    endif()
    _cxx2cl_append_flags(flags -I "${directory}")
  endforeach()
  foreach(definition IN LISTS definitions)
    string(REGEX REPLACE "^-D" "" definition "${definition}")
    _cxx2cl_append_flags(flags -D "${definition}")
  endforeach()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

# -DNDEBUG, in the configurations where the project's C++ has it, or else its C.
function(_cxx2cl_ndebug result)
  set(language C)
  if(CMAKE_CXX_COMPILER_LOADED)
    set(language CXX)
  endif()
  set(flags "")
  foreach(config IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE)
    string(TOUPPER "${config}" upper)
    if(" ${CMAKE_${language}_FLAGS} ${CMAKE_${language}_FLAGS_${upper}} " MATCHES " [-/]D ?NDEBUG[ =]"
       OR (NOT CMAKE_${language}_COMPILER_LOADED
           AND upper MATCHES "^(RELEASE|RELWITHDEBINFO|MINSIZEREL)$"))
      list(APPEND flags "$<$<CONFIG:${config}>:-DNDEBUG>")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES flags)
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

# It runs at the end of the directory, since properties may be set after the kernels are added.
function(_cxx2cl_read_source_properties target property source)
  foreach(name COMPILE_OPTIONS INCLUDE_DIRECTORIES COMPILE_DEFINITIONS)
    get_property(own_${name} SOURCE "${source}" PROPERTY ${name})
  endforeach()
  _cxx2cl_flags(flags
    "${own_COMPILE_OPTIONS}" "${own_INCLUDE_DIRECTORIES}" "${own_COMPILE_DEFINITIONS}")
  set_property(TARGET ${target} PROPERTY ${property} "${flags}")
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
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(multi_config AND NOT folder MATCHES "\\$<")
    string(APPEND folder "/$<CONFIG>")
  endif()

  _cxx2cl_ndebug(ndebug)
  _cxx2cl_flags(target_flags "${arg_OPTIONS}" "${arg_INCLUDE_DIRECTORIES}" "${arg_DEFINITIONS}")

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

    string(MD5 key "${source}")
    cmake_language(EVAL CODE "cmake_language(DEFER CALL _cxx2cl_read_source_properties
      ${target}_transpile _cxx2cl_${key} [==[${source}]==])")
    set(flags ${ndebug} ${target_flags}
      "$<GENEX_EVAL:$<TARGET_PROPERTY:${target}_transpile,_cxx2cl_${key}>>")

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
