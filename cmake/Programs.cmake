# Finds the programs in some folders, and makes a target that builds them without the tests.

# covey_programs_in(VARIABLE FOLDER...): the executables of those folders and of all below them.
function(covey_programs_in result)
  set(programs)
  foreach(folder IN LISTS ARGN)
    get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
      get_target_property(type ${target} TYPE)
      if(type STREQUAL EXECUTABLE)
        list(APPEND programs ${target})
      endif()
    endforeach()
    get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
    covey_programs_in(below ${children})
    list(APPEND programs ${below})
  endforeach()
  set(${result} ${programs} PARENT_SCOPE)
endfunction()

covey_programs_in(programs apps bench examples tools)
add_custom_target(covey-programs)
add_dependencies(covey-programs ${programs})
