# cmake -DOUTPUT=embedded.cc -DFILES="a.html;b.js" -P embed.cmake
#
# In the files, @PAGES_VERSION@ becomes a hash of them all, and @PICKER_FILES@ the names of those
# that the picker page may load. Its service worker needs both.
cmake_policy(VERSION 3.20)

# A file of the pages is named by its path in this folder, and any other by its file name.
list(TRANSFORM FILES REPLACE ".*/(server/web|warehouse)/" "" OUTPUT_VARIABLE names)

set(picker_files ${names})
list(FILTER picker_files EXCLUDE REGEX "^viewer/|^picker_worker|\\.(html|yaml)$")
list(JOIN picker_files " " picker_files)

set(version "")
foreach(path IN LISTS FILES)
  file(SHA256 ${path} hash)
  string(SHA256 version "${version}${hash}")
endforeach()

set(code "#include \"server/web/embedded.h\"\n\n")
string(APPEND code "std::string_view signpost::EmbeddedFile(std::string_view name) {\n")
foreach(path name IN ZIP_LISTS FILES names)
  file(READ ${path} text)
  string(REPLACE "@PAGES_VERSION@" "${version}" text "${text}")
  string(REPLACE "@PICKER_FILES@" "${picker_files}" text "${text}")
  string(APPEND code "  if (name == \"${name}\") return R\"embedded(${text})embedded\";\n")
endforeach()
file(WRITE ${OUTPUT} "${code}  return {};\n}\n")
