#pragma once

#include <functional>
#include <string>
#include <vector>

#include "server/edge/access.h"

namespace google::protobuf {
class MethodDescriptor;
}

namespace akin {

class Errand;

// Where a call waits its turn.
enum class Queue {
  kAdditions,  // Audio to store.
  kQuestions,  // Audio that someone is waiting for.
  kQueries,
  kEdits,
  kUpkeep,  // Calls that read or write the whole library.
};

// One call of akin.proto, whichever protocol carries it.
struct Call {
  // Its messages, and its name, under which it is logged and counted in the metrics.
  const google::protobuf::MethodDescriptor* method;
  Right right;
  Queue queue;
  // Takes the request, runs the operation and gives the answer.
  std::function<absl::Status(Errand&)> run;
};

// The one table of calls. An edge serves these and no others.
const std::vector<Call>& Calls();

}  // namespace akin
