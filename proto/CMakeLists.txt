find_package(Protobuf MODULE REQUIRED GLOBAL)
find_package(gRPC CONFIG REQUIRED GLOBAL)

set(generated ${PROJECT_BINARY_DIR}/generated)
set(python ${PROJECT_BINARY_DIR}/python)
file(MAKE_DIRECTORY ${generated} ${python})
file(GLOB protos CONFIGURE_DEPENDS signpost/v1/*.proto)
foreach(proto ${protos})
  get_filename_component(name ${proto} NAME_WE)
  foreach(suffix pb.h pb.cc grpc.pb.h grpc.pb.cc)
    list(APPEND outputs ${generated}/signpost/v1/${name}.${suffix})
  endforeach()
endforeach()

add_custom_command(
  OUTPUT ${outputs}
  COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} ${protos}
          --cpp_out=${generated} --grpc_out=${generated}
          --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>
  COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} ${protos}
          --python_out=${python} --grpc_out=${python}
          --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_python_plugin>
  DEPENDS ${protos}
  COMMENT "Generating the C++ and Python stubs")

set(health pb.h pb.cc grpc.pb.h grpc.pb.cc)
list(TRANSFORM health PREPEND ${generated}/server/grpc/health.)
add_custom_command(
  OUTPUT ${health}
  COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} server/grpc/health.proto
          --cpp_out=${generated} --grpc_out=${generated}
          --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>
  DEPENDS ${PROJECT_SOURCE_DIR}/server/grpc/health.proto)
list(APPEND outputs ${health})
add_custom_target(signpost_stubs DEPENDS ${outputs})

# signpost_protobuf has the messages, and needs no gRPC. signpost_proto adds the clients' stubs.
set(stubs ${outputs})
list(FILTER stubs INCLUDE REGEX "[.]grpc[.]pb[.]|/health[.]pb[.]")
list(REMOVE_ITEM outputs ${stubs})
add_library(signpost_protobuf STATIC ${outputs})
add_library(signpost_proto STATIC ${stubs})
foreach(library signpost_protobuf signpost_proto)
  add_dependencies(${library} signpost_stubs)
  target_include_directories(${library} SYSTEM PUBLIC ${generated})
  target_compile_options(${library} PRIVATE -w)
  # Generated files reuse the same file-scope names.
  set_target_properties(${library} PROPERTIES UNITY_BUILD OFF)
endforeach()
target_link_libraries(signpost_protobuf PUBLIC protobuf::libprotobuf)
target_link_libraries(signpost_proto PUBLIC signpost_protobuf gRPC::grpc++)
