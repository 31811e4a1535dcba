# Generated code is neither linted nor held to the project's warnings.
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})

function(akin_proto target name suffix)
  set(outputs ${generated}/akin/v1/${name}.${suffix}.cc ${generated}/akin/v1/${name}.${suffix}.h)
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN} akin/v1/${name}.proto
    DEPENDS akin/v1/${name}.proto)
  add_library(${target} STATIC ${outputs})
  target_compile_options(${target} PRIVATE -O1)
  target_include_directories(${target} SYSTEM PUBLIC ${generated})
  target_link_libraries(${target} PUBLIC protobuf::libprotobuf)
endfunction()

akin_proto(akin_model_proto model pb --cpp_out=${generated})
akin_proto(akin_training_proto training pb --cpp_out=${generated})
target_link_libraries(akin_training_proto PUBLIC akin_model_proto)
akin_proto(akin_decoder_proto decoder pb --cpp_out=${generated})
akin_proto(akin_api_proto akin pb --cpp_out=${generated})
add_custom_command(
  OUTPUT ${generated}/akin/v1/akin.calls.h
  COMMAND ${CMAKE_COMMAND} -DPROTO=${CMAKE_CURRENT_SOURCE_DIR}/akin/v1/akin.proto
          -DOUTPUT=${generated}/akin/v1/akin.calls.h -P ${PROJECT_SOURCE_DIR}/cmake/calls.cmake
  DEPENDS akin/v1/akin.proto ${PROJECT_SOURCE_DIR}/cmake/calls.cmake)
target_sources(akin_api_proto PRIVATE ${generated}/akin/v1/akin.calls.h)

set(described ${CMAKE_CURRENT_BINARY_DIR}/described)
file(MAKE_DIRECTORY ${described})
add_custom_command(
  OUTPUT ${described}/akin.desc
  COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} --include_source_info
          --descriptor_set_out=${described}/akin.desc akin/v1/akin.proto
  DEPENDS akin/v1/akin.proto)
akin_embed(akin_api_files ApiFiles ${described} ${described}/akin.desc)

# Only tests use gRPC's stubs, to call the server as other programs do.
akin_proto(akin_api_grpc akin grpc.pb --grpc_out=${generated}
           --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN})
target_link_libraries(akin_api_grpc PUBLIC akin_api_proto PkgConfig::grpc)
