add_subdirectory(IR)
add_subdirectory(Proof)
add_subdirectory(Transforms)
