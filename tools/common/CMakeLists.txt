# What covey-info and covey-tune share. Both reach the library's inner parts.

# From an archive, a tool takes only the parts that it uses.
add_library(tool_covey STATIC)
target_link_libraries(tool_covey PUBLIC covey_objects)

add_library(tool_frame STATIC text.c)
target_include_directories(tool_frame PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(tool_frame PUBLIC app_frame tool_covey)
