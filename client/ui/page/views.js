import { leadTo, VIEWS } from "./address.js";
import { find } from "./dom.js";
import { state, watch } from "./store.js";

watch(() => [state.route], () => {
  for (const view of VIEWS) {
    const isShown = view === state.route.view;
    find(`view-${view}`, "div").hidden = !isShown;
    leadTo(find(`tab-${view}`, "a"), { view }).setAttribute("aria-current", isShown ? "page" : "false");
  }
  find("view-explore", "div").classList.toggle("has-song", state.route.songId !== "");
});
