# cmake -DINPUT=api.binpb -DOUTPUT=proto_descriptors.cc -P proto_descriptors.cmake
file(READ ${INPUT} bytes HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
file(WRITE ${OUTPUT} "#include \"server/http/proto_descriptors.h\"

std::string_view signpost::DescriptorsWithComments() {
  using namespace std::string_view_literals;
  return \"${bytes}\"sv;
}
")
