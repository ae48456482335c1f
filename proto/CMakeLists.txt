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

# gRPC serves health without its descriptors, which reflection and the health command need.
find_path(GRPC_PROTO_DIR grpc/health/v1/health.proto PATHS /usr/share/grpc-proto /usr/local/share/grpc-proto REQUIRED)
set(health pb.h pb.cc grpc.pb.h grpc.pb.cc)
list(TRANSFORM health PREPEND ${generated}/grpc/health/v1/health.)
add_custom_command(
  OUTPUT ${health}
  COMMAND protobuf::protoc -I ${GRPC_PROTO_DIR} grpc/health/v1/health.proto
          --cpp_out=${generated} --grpc_out=${generated}
          --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
list(APPEND outputs ${health})
add_custom_target(signpost_stubs DEPENDS ${outputs})

add_library(signpost_proto STATIC ${outputs})
add_dependencies(signpost_proto signpost_stubs)
target_include_directories(signpost_proto SYSTEM PUBLIC ${generated})
target_compile_options(signpost_proto PRIVATE -w)
# Generated files reuse the same file-scope names.
set_target_properties(signpost_proto PROPERTIES UNITY_BUILD OFF)
target_link_libraries(signpost_proto PUBLIC protobuf::libprotobuf gRPC::grpc++)
