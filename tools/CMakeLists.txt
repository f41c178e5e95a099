# Programs for seeing into a job and tuning it.

add_subdirectory(common)
add_subdirectory(info)
add_subdirectory(report)
add_subdirectory(tune)
