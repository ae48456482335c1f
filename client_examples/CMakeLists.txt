add_executable(bots cpp/bots.cc)
target_link_libraries(bots PRIVATE signpost_proto)
