#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "common/cancellation.h"
#include "storage/sql/sql_connection.h"

struct sqlite3;
struct sqlite3_stmt;

namespace akin {

// One connection, for one thread at a time. A full disk is RESOURCE_EXHAUSTED, a damaged file
// DATA_LOSS.
//
// Its SQL has the function checksum(seed, value, seed, value, ...), which gives 32 bits that stored
// files depend on. The order of the pairs does not matter, nor does a pair whose value is NULL.
class Database : public SqlConnection {
 public:
  // The file must exist.
  static absl::StatusOr<std::unique_ptr<Database>> Open(const std::filesystem::path& path);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database() override;

  // From now on, a long statement ends with CANCELLED once this returns true.
  void CancelWhen(IsCancelled is_cancelled) { is_cancelled_ = std::move(is_cancelled); }

  // Several statements, without values.
  absl::Status RunScript(const std::string& sql);
  absl::Status Run(const std::string& sql, Values values = {});
  // `visit` must not run the same statement again.
  absl::Status Query(const std::string& sql, Values values, const Visit& visit) override;

  // Runs `work` in a write transaction, which is rolled back unless all goes well.
  absl::Status Transact(const std::function<absl::Status()>& work);

  // Replaces all the contents by those of `other`, in one transaction.
  absl::Status Become(Database& other);

 private:
  Database() = default;
  absl::Status LastError() const;

  sqlite3* connection_ = nullptr;
  IsCancelled is_cancelled_ = NeverCancelled;
  std::map<std::string, sqlite3_stmt*> statements_;
};

}  // namespace akin
