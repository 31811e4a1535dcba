// Each module watches the store, and shows its own part. The views come first, since a hidden element
// cannot be scrolled.

import "./views.js";
import "./connection.js";
import "./detail.js";
import "./drop.js";
import "./filter_box.js";
import "./keys.js";
import "./map.js";
import "./player_bar.js";
import "./playlist.js";
import "./search.js";
