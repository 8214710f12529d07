find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)

file(GLOB cli_sources CONFIGURE_DEPENDS *.cpp)
add_executable(unmix_cli ${cli_sources})
set_target_properties(unmix_cli PROPERTIES OUTPUT_NAME unmix)
target_link_libraries(unmix_cli PRIVATE unmix unmix::playback unmix_internal CLI11::CLI11 Threads::Threads)
embed_files(sample_voices.cpp "samples/*.flac")
target_compile_definitions(unmix_cli PRIVATE UNMIX_VERSION="${PROJECT_VERSION}")
target_compile_options(unmix_cli PRIVATE -O1) # Nothing here is hot, and CLI11 compiles twice as fast.
