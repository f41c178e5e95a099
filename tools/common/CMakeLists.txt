# What covey-info and covey-tune share. Both reach the library's inner parts.

# From an archive, a tool takes only the parts that it uses.
add_library(tool_covey STATIC)
target_link_libraries(tool_covey PUBLIC covey_objects)

# The apps' frame once more, since one of its names is also an inner one of the library's. A file
# includes the frame's headers or the node's, but not both.
set(frame app.c failure.c files.c job.c options.c output.c parallel.c progress.c)
list(TRANSFORM frame PREPEND ${PROJECT_SOURCE_DIR}/apps/common/)
add_library(tool_frame STATIC ${frame} text.c)
target_compile_definitions(tool_frame PUBLIC failure_record=app_failure_record)
target_include_directories(tool_frame PUBLIC ${PROJECT_SOURCE_DIR}/apps ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(tool_frame PUBLIC tool_covey)
