find_package(doctest REQUIRED)
set(CMAKE_POSITION_INDEPENDENT_CODE OFF) # GCC shares no precompiled header between -fPIC and -fPIE.

add_library(test_support OBJECT)
add_folder(test_support support "/(main|samples).cpp$")
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC unmix unmix_internal doctest::doctest)
target_compile_definitions(test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# With Clang, doctest would number its cases by their line, which is not unique in a folder.
target_compile_definitions(test_support PUBLIC $<$<CXX_COMPILER_ID:Clang,AppleClang>:DOCTEST_COUNTER=__COUNTER__>)
target_precompile_headers(test_support PRIVATE <Eigen/Core> <doctest/doctest.h> <filesystem> <functional> <numeric>)
set_source_files_properties(support/main.cpp support/samples.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(support/samples.cpp PROPERTIES
  COMPILE_DEFINITIONS UNMIX_SAMPLES_DIR="${PROJECT_SOURCE_DIR}/samples")
target_compile_options(test_support PUBLIC -O1) # Tests compile twice as fast; the library stays tuned.

# One program for each folder of the library, so that a change relinks little.
foreach(folder IN LISTS library_folders ITEMS device)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(sources)
    add_executable(test_${folder})
    add_folder(test_${folder} ${folder})
    target_link_libraries(test_${folder} PRIVATE test_support)
    target_precompile_headers(test_${folder} REUSE_FROM test_support)
    add_test(NAME ${folder} COMMAND test_${folder})
    set_property(TEST ${folder} PROPERTY LABELS cpp)
  endif()
endforeach()
target_link_libraries(test_device PRIVATE unmix::playback)
target_link_libraries(test_spectral PRIVATE PkgConfig::unmix_libraries)
add_test(NAME sound_server COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/support/with-sound-server
  $<TARGET_FILE:test_device> --no-skip --test-suite=sound_server)

add_test(NAME layout COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/layout.cmake)
add_test(NAME inside_a_project COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packaging/inside-a-project
  ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
set_property(TEST inside_a_project PROPERTY RESOURCE_LOCK packaging)
add_subdirectory(bench)
add_subdirectory(${PROJECT_SOURCE_DIR}/docs/examples examples)
if(EXISTS /etc/debian_version AND NOT UNMIX_SANITIZE)
  add_test(NAME debian_package
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packaging/debian-package ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/docs/examples)
  set_property(TEST debian_package PROPERTY RESOURCE_LOCK packaging)
endif()
add_subdirectory(fuzz)

if(UNMIX_PYTHON)
  find_package(Python REQUIRED)
  foreach(suite IN ITEMS python cli listening docs)
    add_test(NAME ${suite} COMMAND ${Python_EXECUTABLE} -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}/${suite})
    set_property(TEST ${suite} PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python BUILD_DIR=${PROJECT_BINARY_DIR})
  endforeach()
  set_property(TEST listening PROPERTY RUN_SERIAL ON) # It plays sound in real time.
  set_property(TEST docs PROPERTY RESOURCE_LOCK packaging)
  add_test(NAME pip_install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packaging/pip-install
    ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
endif()
