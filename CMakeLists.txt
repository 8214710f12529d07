cmake_minimum_required(VERSION 3.25)
project(unmix VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Separates the voices in a recording from several microphones")

option(UNMIX_COMMAND "Build the command and playback, which need CLI11 and PortAudio" ON)
option(UNMIX_TESTS "Build the tests, which need the command" ${PROJECT_IS_TOP_LEVEL})
option(UNMIX_PYTHON "Build the Python module" OFF)
option(UNMIX_UNITY "Compile each folder as one file. Without it, the first build is slower and later ones faster" ON)
set(UNMIX_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release) # Not in the cache, where it would change a project that includes this one.
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options(-Wall -Wextra -Wshadow -fno-math-errno -fno-semantic-interposition)
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=500000>) # It collects no garbage below 1 GB.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64")
  add_compile_options(-Wno-psabi) # Its notes are about linking with code from GCC 9.
endif()
if(UNMIX_SANITIZE)
  add_compile_options(-fsanitize=${UNMIX_SANITIZE} -fno-sanitize-recover=all -O1 -g1 -UNDEBUG -D_GLIBCXX_ASSERTIONS)
  # These make Eigen compile several times slower, and ASan catches most of what they would.
  add_compile_options(-fno-sanitize=null,alignment,vptr,object-size -DEIGEN_NO_DEBUG)
  add_link_options(-fsanitize=${UNMIX_SANITIZE})
endif()

if(EMSCRIPTEN)
  include(src/app/dependencies.cmake)
else()
  find_package(Eigen3 REQUIRED NO_MODULE) # 3.4 or 5. No range is accepted by both.
  find_package(fmt REQUIRED)
  find_package(hwy REQUIRED)
  find_package(nlohmann_json REQUIRED)
  find_package(TBB REQUIRED)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(unmix_libraries REQUIRED IMPORTED_TARGET fftw3f fftw3 sndfile soxr)
  find_library(UNMIX_FFTW3F_THREADS fftw3f_threads HINTS ${unmix_libraries_LIBRARY_DIRS} REQUIRED)
  find_library(UNMIX_FFTW3_THREADS fftw3_threads HINTS ${unmix_libraries_LIBRARY_DIRS} REQUIRED)
endif()

# What the sources, the command and the tests compile against, beyond the public headers.
add_library(unmix_internal INTERFACE)
target_include_directories(unmix_internal INTERFACE src)
target_link_libraries(unmix_internal INTERFACE Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json hwy::hwy)
# The linker keeps one copy of a template, and a program's own Eigen may align its memory for other CPU flags than ours.
# Hidden visibility would not keep them apart in a static library, but a namespace of our own does.
target_compile_definitions(unmix_internal INTERFACE Eigen=unmix_eigen)

include(scripts/cmake/sources.cmake)

set(library_folders core kernels io spectral projection ica bins mask room voice diagnosis conversation walking tracks
  model post_filter timeline render directions pipeline live clock job metrics report)
add_library(unmix)
add_library(unmix::unmix ALIAS unmix)
foreach(folder IN LISTS library_folders)
  add_folder(unmix src/${folder} "/src/(kernels/[^/]*|core/parallel.cpp)$") # Highway includes a kernel's file again.
endforeach()
if(UNMIX_SANITIZE STREQUAL "thread")
  set_source_files_properties(src/core/parallel.cpp PROPERTIES HEADER_FILE_ONLY ON)
  target_sources(unmix PRIVATE tests/sanitize/parallel_on_threads.cpp)
endif()
file(GLOB kernel_sources src/kernels/*.cpp)
if(UNMIX_UNITY)
  join_kernels(unmix kernel_sources "/(dense|dispatch|moments|planar).cpp$") # Their names clash, or they are no kernel.
endif()
set_source_files_properties(${kernel_sources} src/core/parallel.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64" AND hwy_VERSION VERSION_LESS 1.0.4)
  # Its NEON asks for AES, which no kernel uses. GCC inlines a vector's constructor only if the whole file does too.
  set_source_files_properties(${kernel_sources} PROPERTIES COMPILE_OPTIONS -march=armv8-a+crypto)
endif()
target_precompile_headers(unmix PRIVATE <Eigen/Core> <algorithm> <filesystem> <functional> <map> <memory> <numeric>
  <optional> <span> <variant> <fmt/format.h>)
embed_files(unmix page "src/report/page/*")
embed_files(unmix weights src/post_filter/weights.bin)
embed_files(unmix causal_weights src/post_filter/causal_weights.bin)
target_compile_features(unmix PUBLIC cxx_std_20)
target_include_directories(unmix PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(unmix PRIVATE $<BUILD_INTERFACE:unmix_internal> fmt::fmt hwy::hwy TBB::tbb
  ${UNMIX_FFTW3F_THREADS} ${UNMIX_FFTW3_THREADS} PkgConfig::unmix_libraries)

if(UNMIX_COMMAND)
  add_subdirectory(src/device)
  add_subdirectory(src/cli)
endif()
if(UNMIX_TESTS AND UNMIX_COMMAND)
  enable_testing()
  add_subdirectory(tests)
endif()
if(UNMIX_PYTHON)
  add_subdirectory(src/python)
endif()
if(EMSCRIPTEN)
  add_subdirectory(src/app)
elseif(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  include(scripts/packaging/install.cmake)
endif()
