# What `cmake --install` copies. Nothing in it names the prefix, so the tree may be moved.

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME covey)
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(staging ${PROJECT_BINARY_DIR}/to-install)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Covey)
set(data_folder ${CMAKE_INSTALL_DATADIR}/covey)
set(manual_folder ${CMAKE_INSTALL_DATAROOTDIR}/doc/covey)

# The way from one installed folder to another.
function(covey_path_between from to result)
  cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(RELATIVE_PATH to BASE_DIRECTORY ${from} OUTPUT_VARIABLE ${result})
  return(PROPAGATE ${result})
endfunction()

# Turns the paths of libraries into the folders that the linker must be told of, and names for -l.
function(covey_split_libraries paths folders names)
  set(${folders} "")
  set(${names} "")
  foreach(path IN LISTS paths)
    cmake_path(GET path PARENT_PATH folder)
    cmake_path(GET path FILENAME file)
    string(REGEX REPLACE "^lib(.*)\\.(so|a)$" "\\1" name ${file})
    list(APPEND ${folders} ${folder})
    list(APPEND ${names} ${name})
  endforeach()
  list(REMOVE_DUPLICATES ${folders})
  list(REMOVE_ITEM ${folders} ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES})
  return(PROPAGATE ${folders} ${names})
endfunction()

# covey_flags(RESULT FLAG LIST [FLAG LIST...]): one string, with each flag before each item of its list.
function(covey_flags result)
  set(flags)
  while(ARGN)
    list(POP_FRONT ARGN flag items)
    list(TRANSFORM ${items} PREPEND ${flag} OUTPUT_VARIABLE items)
    list(APPEND flags ${items})
  endwhile()
  list(JOIN flags " " ${result})
  return(PROPAGATE ${result})
endfunction()

function(covey_install_programs)
  covey_path_between(${CMAKE_INSTALL_BINDIR} ${CMAKE_INSTALL_LIBDIR} bin_to_lib)
  covey_programs_in(programs ${ARGN})
  set_property(TARGET ${programs} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${bin_to_lib})
  set_property(TARGET ${programs} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${programs})
endfunction()

# The libraries. The static one names what it needs plainly, so users of the shared one need find none of it.
set(needed ${COVEY_HWLOC_LINK_LIBRARIES} ${COVEY_YAML_LINK_LIBRARIES} ${COVEY_JANSSON_LINK_LIBRARIES}
  m pthread ${CMAKE_DL_LIBS})
if(COVEY_HAS_CUDA)
  list(APPEND needed ${CUDA_cudart_LIBRARY})
endif()
if(COVEY_HAS_NCCL)
  list(APPEND needed ${NCCL_LIBRARY})
endif()
covey_split_libraries("${needed}" needed_folders needed_names)
foreach(folder IN LISTS needed_folders)
  target_link_directories(covey_static INTERFACE $<INSTALL_INTERFACE:${folder}>)
endforeach()
foreach(name IN LISTS needed_names)
  target_link_libraries(covey_static INTERFACE $<INSTALL_INTERFACE:${name}>)
endforeach()
# So that an MPI or a CUDA outside the system's folders is found.
set_property(TARGET covey PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS covey covey_static EXPORT Covey INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/covey TYPE INCLUDE)

# The CMake package.
if(COVEY_HAS_OPEN_MPI)
  set(mpi_family "Open MPI")
else()
  set(mpi_family "MPICH or an MPI like it")
endif()
configure_file(cmake/CoveyConfig.cmake.in ${staging}/CoveyConfig.cmake @ONLY)
write_basic_package_version_file(${staging}/CoveyConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${staging}/CoveyConfig.cmake ${staging}/CoveyConfigVersion.cmake cmake/MpiFamily.cmake
  DESTINATION ${package_folder})
install(EXPORT Covey FILE CoveyTargets.cmake NAMESPACE Covey:: DESTINATION ${package_folder})

# covey.pc. MPIs have no common name in pkg-config, so it carries the flags of this one.
covey_path_between(${CMAKE_INSTALL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX} pc_to_prefix)
covey_path_between(${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_LIBDIR} prefix_to_lib)
covey_path_between(${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_INCLUDEDIR} prefix_to_include)
get_target_property(definitions covey INTERFACE_COMPILE_DEFINITIONS)
covey_split_libraries("${MPI_C_LIBRARIES}" mpi_folders mpi_names)
covey_flags(pc_cflags -I MPI_C_INCLUDE_DIRS -D definitions)
covey_flags(pc_libs -L mpi_folders -l mpi_names)
covey_flags(pc_private_libs -L needed_folders -l needed_names)
configure_file(cmake/covey.pc.in ${staging}/covey.pc @ONLY)
install(FILES ${staging}/covey.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(COVEY_HAS_PROGRAMS)
  covey_install_programs(apps bench tools)
endif()

# The configs and the manual, with symbolic links that keep its links to configs and headers working.
install(DIRECTORY configs DESTINATION ${data_folder})
install(FILES README.md DESTINATION ${manual_folder})
install(DIRECTORY docs examples DESTINATION ${manual_folder} PATTERN CMakeLists.txt EXCLUDE)
covey_path_between(${manual_folder} ${data_folder}/configs to_configs)
covey_path_between(${manual_folder}/include ${CMAKE_INSTALL_INCLUDEDIR}/covey to_headers)
file(CREATE_LINK ${to_configs} ${staging}/configs SYMBOLIC)
file(CREATE_LINK ${to_headers} ${staging}/covey SYMBOLIC)
install(FILES ${staging}/configs DESTINATION ${manual_folder})
install(FILES ${staging}/covey DESTINATION ${manual_folder}/include)
