// What the tiles show: the default picture, the player's own, or only numbers.

import { find, onPress, setEnabled, setText } from "./dom.js";
import { recall, save } from "./saved.js";
import { cropSquare } from "./square.js";

const LARGEST_FILE_MB = 50;
/** As a JPEG of this quality, any square fits in the tab's storage. */
const SAVED_QUALITY = 0.9;

/** Why `cropSquare` failed, by the name of its error. @type {Record<string, string>} */
const CAUSES = {
  RangeError: "has no size and draws nothing",
  SecurityError: "holds HTML, which this browser will not cut into tiles. Save it as a PNG first",
};

export function setUpPicture() {
  const board = find("board", HTMLElement);
  const chooser = find("image-file", HTMLInputElement);
  const numbers = find("numbers", HTMLInputElement);
  let wantsNumbers = recall("numbers", true);
  /** "default", "none", or the address of the player's image in this tab's memory. */
  let shown = "default";
  /** Counts choices, so that a slow image does not replace a later one. */
  let choices = 0;

  /**
   * @param {string} picture
   * @param {string} lasting What stands for it after a reload, which a blob does not outlast.
   */
  function show(picture, lasting = picture) {
    choices += 1;
    if (shown.startsWith("blob:")) URL.revokeObjectURL(shown);
    shown = picture;
    save("picture", lasting);
    board.style.setProperty("--picture", picture.includes(":") ? `url("${picture}")` : "");
    board.classList.toggle("plain", picture === "none");
    // Without a picture, only the numbers tell the tiles apart.
    numbers.disabled = picture === "none";
    numbers.checked = wantsNumbers || numbers.disabled;
    board.classList.toggle("numbered", numbers.checked);
    setEnabled("clear-image", picture !== "none");
    setEnabled("default-image", picture !== "default");
    setText("image-error", "");
  }

  /** @param {File} file */
  async function load(file) {
    const refuse = (/** @type {string} */ cause) => setText("image-error", `“${file.name}” ${cause}.`);
    if (file.size > LARGEST_FILE_MB * 1e6) return refuse(`is over ${LARGEST_FILE_MB} MB. Pick a smaller image`);
    const choice = ++choices;
    try {
      const square = await cropSquare(file);
      const blob = await new Promise((resolve) => square.toBlob(resolve));
      if (choice === choices) show(URL.createObjectURL(blob), square.toDataURL("image/jpeg", SAVED_QUALITY));
    } catch (error) {
      const cause = error instanceof Error && CAUSES[error.name];
      if (choice === choices) refuse(cause || "is not an image that this browser can show");
    }
  }

  onPress("load-image", () => chooser.click());
  onPress("clear-image", () => show("none"));
  onPress("default-image", () => show("default"));
  chooser.addEventListener("change", () => {
    if (chooser.files?.[0]) load(chooser.files[0]);
    // Or choosing the same file again would be no change.
    chooser.value = "";
  });
  numbers.addEventListener("change", () => {
    wantsNumbers = numbers.checked;
    save("numbers", wantsNumbers);
    board.classList.toggle("numbered", wantsNumbers);
  });
  show(recall("picture", "default"));
}
