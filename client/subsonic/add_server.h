#pragma once

#include "client/collection/deliveries.h"
#include "client/subsonic/api.h"

namespace akin {

// Brings the library up to date with a server's songs: it links those whose files it has already,
// and fetches the others. A fetched one goes missing, and a link is undone, only once the server
// has said that the song is gone. Each failure is named and counted.
absl::Status AddServer(const Client& client, const SubsonicApi& api, const DeliveryOptions& options,
                       AddSummary& summary);

}  // namespace akin
