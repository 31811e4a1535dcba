#include "client/collection/manifest.h"

#include "client/collection/tag_table.h"
#include "common/attribute_fields.h"
#include "common/text.h"

namespace akin {
namespace {

// Their tracks are in memory at once.
constexpr size_t kRowsComparedAtOnce = 10'000;

absl::StatusOr<Delivery> DeliveryOf(const Client& client, const TagRow& row) {
  if (row.uri.size() > kMaxUriBytes)
    return InvalidArgument("the URI has ", row.uri.size(), " bytes; the limit is ", kMaxUriBytes);
  TrackLabels labels;
  AKIN_RETURN_IF_ERROR(ApplyLabels(row.labels, labels));
  AKIN_ASSIGN_OR_RETURN(const FileState state, StateOf({row.path}));
  return Delivery{absl::StrCat("row ", row.number, ", ", row.path.string()),
                  row.uri.empty() ? client.SourceOf(row.path) : client.SourceNamed(row.uri),
                  state.stamp};
}

absl::StatusOr<v1::AddResponse> SendRow(const Client& client, const TagRow& row,
                                        const Delivery& delivery) {
  v1::AddRequest::Header header;
  AKIN_ASSIGN_OR_RETURN(const FileState state, StateOf({row.path}));
  *header.mutable_source() = delivery.source;
  header.set_stamp(state.stamp);
  header.set_size_bytes(state.size_bytes);
  TagEdits edits;
  for (const auto& [tag, value] : row.cells) {
    if (value.is_known()) edits[*tag] = value;
  }
  SetEdits(edits, *header.mutable_tags());
  header.mutable_labels()->insert(row.labels.begin(), row.labels.end());
  return client.server.Add(header, row.path);
}

absl::Status Relabel(const Client& client, std::span<const TagRow> rows, AddSummary& summary) {
  for (size_t first = 0; first < rows.size(); first += kRowsComparedAtOnce) {
    const auto some = rows.subspan(first, std::min(kRowsComparedAtOnce, rows.size() - first));
    AKIN_ASSIGN_OR_RETURN(const TableEdits edits,
                          ApplyTagTable(client, some, EmptyLabels::kRemove));
    summary.relabelled += edits.changed_tracks;
    summary.uploads.failed += edits.unmatched_rows;
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status AddManifest(const Client& client, const std::filesystem::path& file,
                         const DeliveryOptions& options, AddSummary& summary) {
  const auto report = [&](const absl::Status& fault) {
    Remark(absl::StrCat("akin: ", fault.message()));
    ++summary.uploads.failed;
  };
  AKIN_ASSIGN_OR_RETURN(std::vector<TagRow> listed, ReadManifest(file, report));
  std::vector<TagRow> rows;
  std::vector<Delivery> deliveries;
  std::map<std::string, size_t> first_rows;
  for (TagRow& row : listed) {
    absl::StatusOr<Delivery> delivery = DeliveryOf(client, row);
    if (delivery.ok()) {
      const size_t first = first_rows.try_emplace(delivery->source.uri(), row.number).first->second;
      if (first != row.number) delivery = InvalidArgument("row ", first, " has the same URI");
    }
    if (!delivery.ok()) {
      report(WithContext(delivery.status(), absl::StrCat("row ", row.number)));
      continue;
    }
    rows.push_back(std::move(row));
    deliveries.push_back(*std::move(delivery));
  }

  AKIN_ASSIGN_OR_RETURN(const auto verdicts, CheckDeliveries(client, deliveries));
  std::vector<size_t> to_send;
  std::vector<TagRow> unchanged;
  for (size_t i = 0; i < rows.size(); ++i) {
    const bool is_refused = !verdicts[i].failure().empty();
    if (!verdicts[i].is_current() || options.resend == Resend::kAll ||
        (is_refused && options.resend == Resend::kRefused)) {
      to_send.push_back(i);
    } else if (is_refused) {
      report(InvalidArgument(deliveries[i].name, ": ", verdicts[i].failure()));
    } else {
      unchanged.push_back(std::move(rows[i]));
    }
  }
  summary.unchanged += std::ssize(unchanged);
  if (!options.dry_run) {
    AKIN_RETURN_IF_ERROR(Relabel(client, unchanged, summary));
  } else if (!unchanged.empty()) {
    Remark("a real run also gives the unchanged files the table's tags and labels");
  }
  const auto send = [&](size_t i) { return SendRow(client, rows[i], deliveries[i]); };
  return Deliver(client, deliveries, to_send, options, send, summary);
}

}  // namespace akin
