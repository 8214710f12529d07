# Compiles the .cpp files of `folder` as one, but for those that match the regular expression after it. Most of the time
# that a file takes goes to templates which its neighbours use too.
function(add_folder target folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  target_sources(${target} PRIVATE ${sources})
  if(ARGN)
    list(FILTER sources EXCLUDE REGEX "${ARGN}")
  endif()
  cmake_path(GET folder FILENAME name)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${name})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${UNMIX_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

# Compiles the kernels in the list `sources` as one file, but for those that match `apart`, and adds that file to the
# list. Highway's headers take longer than most kernels do. It includes the file again for each instruction set, which
# CMake's own unity files do not allow.
function(join_kernels target sources apart)
  set(joined ${${sources}})
  list(FILTER joined EXCLUDE REGEX "${apart}")
  set_source_files_properties(${joined} PROPERTIES HEADER_FILE_ONLY ON)
  list(TRANSFORM joined REPLACE ".+" "#include \"\\0\"  // NOLINT(bugprone-suspicious-include)")
  list(JOIN joined "\n" includes)
  set(unit ${PROJECT_BINARY_DIR}/generated/Unity/kernels.cpp)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/kernels.cpp.in ${unit} @ONLY)
  target_sources(${target} PRIVATE ${unit})
  set(${sources} ${${sources}} ${unit} PARENT_SCOPE)
endfunction()

# Lets `target` include "embedded/NAME.hpp", which holds the bytes of the files that match the patterns after `name`.
# Those of report.css, say, are `std::string_view unmix::embedded::report_css`.
function(embed_files target name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed.cmake)
  set(header ${PROJECT_BINARY_DIR}/generated/embedded/${name}.hpp)
  add_custom_command(OUTPUT ${header} DEPENDS ${files} ${script} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DHEADER=${header} "-DFILES=${files}" -P ${script})
  target_sources(${target} PRIVATE ${header})
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/generated)
endfunction()
