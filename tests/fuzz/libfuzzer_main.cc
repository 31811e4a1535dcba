// libFuzzer's entry points. AKIN_FUZZ names the target, and AKIN_CORPUS a folder for its seeds.

#include <cstdlib>

#include "tests/fuzz/targets.h"
#include "tests/support/expect.h"

namespace {

const akin::FuzzTarget* target = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const char* name = std::getenv("AKIN_FUZZ");
  const char* corpus = std::getenv("AKIN_CORPUS");
  if (name == nullptr || corpus == nullptr) std::abort();
  target = &akin::FuzzTargets().at(name);
  int number = 0;
  for (const std::string& seed : target->seeds()) {
    akin::Must(akin::WriteFileAtomically(absl::StrCat(corpus, "/seed-", ++number), seed));
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  target->feed({bytes, size});
  return 0;
}
