# What "cmake --install" installs: the components "server" and "core". The .deb has the first.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(core_parts base map graph build embree warehouse text sheets readers formats search index query tour core)
list(TRANSFORM core_parts PREPEND signpost_)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/signpost)
install(TARGETS ${core_parts} EXPORT signpost-targets COMPONENT core
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/signpost)
install(DIRECTORY ../core DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/signpost COMPONENT core
        FILES_MATCHING PATTERN *.h)
install(EXPORT signpost-targets NAMESPACE signpost:: DESTINATION ${config_folder} COMPONENT core)
write_basic_package_version_file(signpost-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES signpost-config.cmake ../core/dependencies.cmake ${CMAKE_CURRENT_BINARY_DIR}/signpost-config-version.cmake
        DESTINATION ${config_folder} COMPONENT core)

if(NOT SIGNPOST_BUILD_SERVER)
  return()
endif()
install(TARGETS signpost COMPONENT server)
install(DIRECTORY ../proto/signpost DESTINATION ${CMAKE_INSTALL_DATADIR}/signpost/proto COMPONENT server)
install(FILES signpost.service DESTINATION lib/systemd/system COMPONENT server)

set(CPACK_GENERATOR DEB)
set(CPACK_COMPONENTS_ALL server)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_SERVER_PACKAGE_NAME signpost)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_PACKAGE_CONTACT "The Signpost project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Pathfinding service")
set(CPACK_PACKAGE_DESCRIPTION "Answers routes over gRPC and HTTP, on maps that are large and that change.")
set(CPACK_STRIP_FILES ON)
include(CPack)
