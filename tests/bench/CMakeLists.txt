# Each NAME.cpp here becomes bench_NAME, built only on request: cmake --build build --target benchmarks
add_custom_target(benchmarks DEPENDS unmix_cli)

pkg_check_modules(itpp QUIET IMPORTED_TARGET itpp)
file(GLOB bench_sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS bench_sources)
  cmake_path(GET source STEM name)
  if(name STREQUAL "itpp" AND NOT itpp_FOUND)
    continue()
  endif()
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(bench_${name} PRIVATE unmix unmix_internal)
  add_dependencies(benchmarks bench_${name})
endforeach()
if(itpp_FOUND)
  target_link_libraries(bench_itpp PRIVATE PkgConfig::itpp)
endif()
target_include_directories(bench_limits PRIVATE .) # Highway includes the file again for each instruction set.
