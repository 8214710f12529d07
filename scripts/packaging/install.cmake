# What `cmake --install` installs, and the Debian package that `cpack` makes of it.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/unmix)
install(TARGETS unmix EXPORT unmix-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT unmix-targets NAMESPACE unmix:: DESTINATION ${config_folder})
install(DIRECTORY include/unmix TYPE INCLUDE)
write_basic_package_version_file(unmix-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/unmix-config.cmake ${PROJECT_BINARY_DIR}/unmix-config-version.cmake
  DESTINATION ${config_folder})
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs/ TYPE DOC PATTERN __pycache__ EXCLUDE)

if(UNMIX_COMMAND)
  install(TARGETS unmix_playback EXPORT unmix-playback-targets)
  install(EXPORT unmix-playback-targets NAMESPACE unmix:: DESTINATION ${config_folder})
  install(TARGETS unmix_cli)
  install(DIRECTORY samples DESTINATION ${CMAKE_INSTALL_DATADIR}/unmix FILES_MATCHING PATTERN *.flac PATTERN *.md)
  install(CODE "execute_process(COMMAND \"${CMAKE_CURRENT_LIST_DIR}/manual\" \"$<TARGET_FILE:unmix_cli>\"
    OUTPUT_FILE \"${PROJECT_BINARY_DIR}/unmix.1.gz\" COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${PROJECT_BINARY_DIR}/unmix.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The unmix project")
set(CPACK_PACKAGE_DESCRIPTION "The command, sample sounds, and the C++ library with its CMake package.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION sound)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ffmpeg, libasound2-plugins")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "pkgconf, libfftw3-dev, libfmt-dev, libhwy-dev, libsndfile1-dev, libsoxr-dev, libtbb-dev, portaudio19-dev")
include(CPack)
