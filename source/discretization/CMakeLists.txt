add_subdirectory(msh)
