# Puts the page's style and scripts into its HTML, and writes that as two C arrays: the text before
# the figures, and the text after them. Usage: cmake -DFOLDER=... -DSCRIPTS=a,b -DOUT=... -P embed.cmake

file(READ ${FOLDER}/page.css STYLE)
string(REPLACE "," ";" SCRIPTS "${SCRIPTS}")
foreach(name IN LISTS SCRIPTS)
  file(READ ${FOLDER}/${name} text)
  string(APPEND SCRIPT "${text}\n")
endforeach()
file(READ ${FOLDER}/page.html page)
string(REGEX REPLACE "@FIGURES@.*" "" head "${page}")
string(REGEX REPLACE ".*@FIGURES@" "" tail "${page}")

# As numbers, since C promises only short string literals.
set(source "#include \"report/page.h\"\n")
foreach(part head tail)
  string(CONFIGURE "${${part}}" text @ONLY)
  string(HEX "${text}" digits)
  string(REGEX REPLACE ".." "0x\\0," bytes "${digits}")
  string(APPEND source "const unsigned char page_${part}[] = {${bytes}0};\n")
endforeach()
file(WRITE ${OUT} "${source}")
