# The heavy templates for the shipped curves, compiled once for all of a project's files:
#   grothkit::compiled       the CPU backend, the protocol and, with grothkit::io, the files
#   grothkit::compiled_cuda  adds the kernels and the prover on the GPU, if the CUDA language is enabled
#   grothkit::filecoin       adds Filecoin's circuits, if Boost and OpenSSL are found
#   grothkit::ceremony       adds setup from powers of tau and contributions, if OpenSSL is found
# They are compiled in the project that uses them, with its compiler and flags, and only if something links them. So an
# installed grothkit holds no binary that could disagree with its headers.

# Gives `target` a source that includes the headers and then has `text`.
function(grothkit_add_source target file headers text)
  list(TRANSFORM headers REPLACE ".+" "#include <\\0>\n")
  string(CONCAT includes ${headers})
  set(source ${CMAKE_CURRENT_BINARY_DIR}/grothkit_instances/${file})
  file(CONFIGURE OUTPUT ${source} CONTENT "${includes}${text}\n" @ONLY)
  target_sources(${target} PRIVATE ${source})
endfunction()

# One such source for each shipped curve. `statement` has @curve@ where the curve's type goes.
function(grothkit_instantiate target file headers statement)
  foreach(name Bls12_381 Bn254)
    set(curve grothkit::${name})
    grothkit_add_source(${target} ${name}_${file} "${headers};grothkit/curves/bls12_381.hpp;grothkit/curves/bn254.hpp"
                        "${statement};")
  endforeach()
endfunction()

# A library behind an imported name, which a project may link into a library that it exports.
function(grothkit_add_compiled name macro)
  add_library(grothkit_${name} STATIC EXCLUDE_FROM_ALL)
  set_target_properties(grothkit_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  # Without this, code that may end up in a shared library calls its own functions as if they could be replaced.
  target_compile_options(grothkit_${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)
  target_link_libraries(grothkit_${name} PUBLIC ${ARGN})
  target_compile_definitions(grothkit_${name} PUBLIC ${macro})
  add_library(grothkit::${name} INTERFACE IMPORTED GLOBAL)
  target_link_libraries(grothkit::${name} INTERFACE grothkit_${name})
endfunction()

# The targets are global, and a project may find the package in several of its folders.
function(grothkit_add_compiled_targets)
  if(NOT TARGET grothkit_compiled)
    grothkit_add_compiled(compiled GROTHKIT_COMPILED grothkit::grothkit)
    grothkit_instantiate(grothkit_compiled cpu.cpp grothkit/cpu/instantiate.hpp "GROTHKIT_INSTANTIATE_CPU(@curve@)")
    grothkit_add_source(grothkit_compiled points.cpp grothkit/poly/group_ntt.hpp
                        "GROTHKIT_DETAIL_POINTS(template, grothkit::Bls12_381);\nGROTHKIT_DETAIL_POINTS(template, grothkit::Bn254);")
    if(TARGET grothkit::io)
      target_link_libraries(grothkit_compiled PUBLIC grothkit::io)
      target_compile_definitions(grothkit_compiled PUBLIC GROTHKIT_COMPILED_FILES)
      # One source for both curves, since most of it is the JSON library.
      grothkit_add_source(grothkit_compiled files.cpp "grothkit/cpu/cpu.hpp;grothkit/io/io.hpp"
                          "GROTHKIT_DETAIL_FILES(template, grothkit::Bls12_381);\nGROTHKIT_DETAIL_FILES(template, grothkit::Bn254);")
    endif()
  endif()

  if(TARGET grothkit::cuda AND CMAKE_CUDA_COMPILER_LOADED AND NOT TARGET grothkit_compiled_cuda)
    grothkit_add_compiled(compiled_cuda GROTHKIT_COMPILED_CUDA grothkit_compiled grothkit_kernels)
    grothkit_instantiate(grothkit_compiled_cuda cuda.cpp "grothkit/cpu/cpu.hpp;grothkit/cuda/cuda.hpp"
                         "GROTHKIT_DETAIL_PROVER(template, @curve@, grothkit::Cuda)")
    # Apart, so that nvcc sees only the kernels' headers.
    add_library(grothkit_kernels STATIC EXCLUDE_FROM_ALL)
    set_target_properties(grothkit_kernels PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_link_libraries(grothkit_kernels PUBLIC grothkit::cuda)
    set(macro GROTHKIT_INSTANTIATE_CUDA_POLYNOMIALS)
    grothkit_add_source(grothkit_kernels polynomials.cu
                        "grothkit/cuda/instantiate_polynomials.cuh;grothkit/curves/bls12_381.hpp;grothkit/curves/bn254.hpp"
                        "${macro}(grothkit::Bls12_381::Fr);\n${macro}(grothkit::Bn254::Fr);")
    grothkit_instantiate(grothkit_kernels kernels.cu grothkit/cuda/instantiate.cuh "GROTHKIT_INSTANTIATE_CUDA(@curve@)")
    grothkit_add_source(grothkit_kernels filecoin.cu "grothkit/cuda/kernels/jobs.cuh;grothkit/filecoin/detail/window_wires.hpp"
                        "template struct grothkit::detail::JobLauncher<grothkit::filecoin::detail::WindowWires>;")
    # The group NTT's need few of the kernels' headers, so one source serves both curves.
    set(jobs "G1Group<Bls12_381>;G2Group<Bls12_381>;G1Group<Bn254>;G2Group<Bn254>")
    list(TRANSFORM jobs REPLACE ".+" "template struct detail::JobLauncher<GroupJob<\\0>>")
    grothkit_add_source(grothkit_kernels points.cu
                        "grothkit/cuda/kernels/jobs.cuh;grothkit/curves/bls12_381.hpp;grothkit/curves/bn254.hpp;grothkit/poly/group_ntt.hpp"
                        "namespace grothkit {\n${jobs};\n}")
  endif()

  if(TARGET OpenSSL::Crypto AND NOT TARGET grothkit_ceremony)
    grothkit_add_compiled(ceremony GROTHKIT_COMPILED_CEREMONY grothkit_compiled OpenSSL::Crypto)
    set(headers grothkit/ceremony/ceremony.hpp grothkit/cpu/cpu.hpp) # the others say what is compiled already
    if(TARGET grothkit::io)
      list(APPEND headers grothkit/io/io.hpp)
    endif()
    grothkit_add_source(grothkit_ceremony ceremony.cpp "${headers}"
                        "GROTHKIT_DETAIL_CEREMONY(template, grothkit::Bls12_381);\nGROTHKIT_DETAIL_CEREMONY(template, grothkit::Bn254);")
  endif()

  if(TARGET grothkit::pipeline AND TARGET OpenSSL::Crypto AND NOT TARGET grothkit_filecoin)
    grothkit_add_compiled(filecoin GROTHKIT_COMPILED_FILECOIN grothkit_compiled grothkit::pipeline OpenSSL::Crypto
                          $<$<BOOL:${GROTHKIT_LZMA}>:${GROTHKIT_LZMA}>)
    set(parts grothkit/filecoin/detail)
    grothkit_add_source(grothkit_filecoin filecoin_circuits.cpp "${parts}/matrices.hpp;${parts}/witnesses.hpp" "")
    grothkit_add_source(grothkit_filecoin filecoin_jobs.cpp "${parts}/job_file.hpp;${parts}/samples.hpp" "")
    # Boost.JSON's own source. A program that links Boost::json first never takes this member of the library.
    grothkit_add_source(grothkit_filecoin boost_json.cpp boost/json/src.hpp "")
  endif()
endfunction()
