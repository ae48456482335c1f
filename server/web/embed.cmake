# cmake -DOUTPUT=embedded.cc -DFILES="a.html;b.js" -P embed.cmake
set(code "#include \"server/web/embedded.h\"\n\n")
string(APPEND code "std::string_view signpost::EmbeddedFile(std::string_view name) {\n")
foreach(path IN LISTS FILES)
  # A file of the pages is named by its path in this folder, and any other by its file name.
  string(REGEX REPLACE ".*/(server/web|warehouse)/" "" name ${path})
  file(READ ${path} text)
  string(APPEND code "  if (name == \"${name}\") return R\"embedded(${text})embedded\";\n")
endforeach()
file(WRITE ${OUTPUT} "${code}  return {};\n}\n")
