# Run as a script: writes OUTPUT, a header that gives each call of PROTO by the type of its request.
# protoc puts that only into gRPC's stubs, which would bring gRPC's headers to every caller.
file(READ ${PROTO} text)
string(REGEX REPLACE "//[^\n]*" "" text "${text}")
string(REGEX REPLACE "[ \n]+" " " text "${text}")
set(rpc "rpc ([A-Za-z0-9]+) ?\\((stream )?([A-Za-z0-9]+)\\) returns \\((stream )?([A-Za-z0-9]+)\\)")
string(REGEX MATCHALL "${rpc}" calls "${text}")

set(entries "")
foreach(call IN LISTS calls)
  string(REGEX MATCH "${rpc}" call "${call}")
  set(name ${CMAKE_MATCH_1})
  set(request ${CMAKE_MATCH_3})
  set(kind kUnary)
  if(CMAKE_MATCH_2)
    set(kind kUpload)
  elseif(CMAKE_MATCH_4)
    set(kind kDownload)
  endif()
  string(APPEND entries "template <> struct CallOf<${request}> {
  using Response = ${CMAKE_MATCH_5};
  static constexpr char kName[] = \"${name}\";
  static constexpr CallKind kKind = CallKind::${kind};
};
")
  if(CMAKE_MATCH_2)
    string(APPEND entries "template <> struct CallOf<${request}::Header> : CallOf<${request}> {};\n")
  endif()
endforeach()

file(WRITE ${OUTPUT} "// Written by cmake/calls.cmake.
#pragma once
#include <google/protobuf/descriptor.h>
#include \"akin/v1/akin.pb.h\"
namespace akin::v1 {
enum class CallKind { kUnary, kUpload, kDownload };
// Of a request, or of the header of an upload.
template <typename Request> struct CallOf;
${entries}
template <typename Request> const google::protobuf::MethodDescriptor* MethodOf() {
  static const auto* const kMethod =
      Request::descriptor()->file()->service(0)->FindMethodByName(CallOf<Request>::kName);
  return kMethod;
}
}
")
