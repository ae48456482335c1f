# What "cmake --install" installs: the components "server" and "core". The .deb has the first.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The library's interface. It must be closed under inclusion, and have at most 35 headers.
set(public_headers
    routing/pathfinder.h
    formats/map_files.h formats/readers/tile_rules.h formats/sheets/table_rules.h formats/text/text_file.h
    map/account.h map/grid.h map/grid_drawing.h map/map_spec.h map/types.h
    build/built_map.h build/embree/ray_caster.h
    graph/areas.h graph/costs.h graph/edit_target.h graph/edits.h graph/graph.h graph/names.h graph/open_floor.h
    graph/router.h graph/ticks.h graph/timed_states.h
    index/compiler.h index/index.h index/index_router.h index/repair.h
    query/routes.h tour/tour.h
    base/array.h base/memory_budget.h base/mutex.h base/shared_array.h base/shared_map.h
    base/status.h base/work_limit.h)
foreach(header ${public_headers})
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ../core/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/signpost/core/${folder} COMPONENT core)
endforeach()

# Installs signpost::<name> and the parts that follow it, as an export of their own.
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/signpost)
function(signpost_export name)
  list(TRANSFORM ARGV PREPEND signpost_ OUTPUT_VARIABLE parts)
  install(TARGETS ${parts} EXPORT signpost-${name} COMPONENT core
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/signpost)
  install(EXPORT signpost-${name} NAMESPACE signpost:: DESTINATION ${config_folder} COMPONENT core)
endfunction()
signpost_export(routing base map surface graph build search index walk query steering tour)
if(SIGNPOST_WITH_READERS)
  signpost_export(core embree recast warehouse text sheets lists readers numbers graphml ros tiled formats)
endif()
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
