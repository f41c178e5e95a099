# covey-report. The files in page/ become part of the program.

set(scripts text.js canvas.js summary.js timeline.js timeline_input.js usage.js traffic.js kernels.js
  main.js)
list(JOIN scripts , script_names)
list(TRANSFORM scripts PREPEND page/)
add_custom_command(OUTPUT page_text.c
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/page -DSCRIPTS=${script_names}
    -DOUT=page_text.c -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake page/page.html page/page.css ${scripts} VERBATIM)

add_library(tool_report STATIC analysis.c diagnosis.c events.c figures.c finding.c graph.c idleness.c
  loans.c series.c slow_starts.c stages.c stream.c timeline.c trace.c traits.c usage.c words.c)
target_include_directories(tool_report PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(tool_report PUBLIC app_common)

add_executable(covey-report main.c page.c page_text.c)
target_link_libraries(covey-report PRIVATE tool_report)
