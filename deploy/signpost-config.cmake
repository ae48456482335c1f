# find_package(signpost) gives signpost::core and signpost::routing. With COMPONENTS routing, it gives
# only the second, and does not look for the packages that the readers need.
set(SIGNPOST_WITH_READERS ON)
if(signpost_FIND_COMPONENTS STREQUAL "routing" OR NOT EXISTS ${CMAKE_CURRENT_LIST_DIR}/signpost-core.cmake)
  set(SIGNPOST_WITH_READERS OFF)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/signpost-routing.cmake)
if(SIGNPOST_WITH_READERS)
  include(${CMAKE_CURRENT_LIST_DIR}/signpost-core.cmake)
endif()
