// Starts the page.

import { connectControls } from "./controls.js";
import { job } from "./data.js";
import { isDrafted, isSaved, restoreDecisions } from "./decisions.js";
import { drawDetail } from "./detail.js";
import { $, announce } from "./dom.js";
import { entries, isListed, listEarlierDecisions } from "./entries.js";
import { adoptOldDraft } from "./files.js";
import { listChoices } from "./filters.js";
import { drawList, drawRows } from "./list.js";
import { correctTree, unfoldTop } from "./outline.js";
import { drawProgress } from "./progress.js";
import { queue, refilter, refreshAround, selectFirstOpen } from "./queue.js";
import { counted } from "./text.js";

document.addEventListener("redraw", () => {
  drawList();
  drawDetail();
  drawProgress();
});
$("scroller").onscroll = window.onresize = drawRows;
window.onbeforeunload = (event) => {
  if (!isSaved()) event.preventDefault();
};

// An audit's verdicts outlast its findings, but another list's new terms must not slip in.
restoreDecisions(
  (key) => job === "audit" || isListed(key),
  () => {
    listEarlierDecisions();
    refreshAround();
  },
);
listEarlierDecisions();
listChoices();
correctTree();
if (queue.wantsTree) unfoldTop();
connectControls();
refilter();
selectFirstOpen();

const carried = entries.filter(
  ({ isEarlier, members }) => isEarlier && isDrafted(members[0].keys[0]),
);
if (carried.length) {
  announce(
    `This browser also keeps ${counted(carried.length, "verdict")} on findings that are not listed here. They are under Earlier reviews, and are saved with the rest.`,
  );
}
adoptOldDraft();
