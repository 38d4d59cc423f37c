// What the tiles show: the default picture, the player's own, or only numbers.

import { find, onPress, setEnabled, setText } from "./dom.js";

const SQUARE_PX = 1200;
const LARGEST_FILE_MB = 50;

export function setUpPicture() {
  const board = find("board", HTMLElement);
  const chooser = find("image-file", HTMLInputElement);
  const numbers = find("numbers", HTMLInputElement);
  let wantsNumbers = numbers.checked;
  /** "default", "none", or the address of the player's image in this tab's memory. */
  let shown = "default";
  /** Counts choices, so that a slow image does not replace a later one. */
  let choices = 0;

  /** @param {string} picture */
  function show(picture) {
    choices += 1;
    if (shown.startsWith("blob:")) URL.revokeObjectURL(shown);
    shown = picture;
    board.style.setProperty("--picture", picture.startsWith("blob:") ? `url("${picture}")` : "");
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
    if (file.size > LARGEST_FILE_MB * 1e6) {
      setText("image-error", `“${file.name}” is over ${LARGEST_FILE_MB} MB. Pick a smaller image.`);
      return;
    }
    const choice = ++choices;
    const square = await cropSquare(file).catch(() => null);
    if (choice !== choices) return;
    if (square) show(URL.createObjectURL(square));
    else setText("image-error", `“${file.name}” is not an image that this browser can show.`);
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
    board.classList.toggle("numbered", wantsNumbers);
  });
  show("default");
}

/**
 * The largest square in the middle of an image, on white.
 * @param {File} file
 * @returns {Promise<Blob>}
 */
async function cropSquare(file) {
  const image = new Image();
  image.src = URL.createObjectURL(file);
  await image.decode().finally(() => URL.revokeObjectURL(image.src));

  const canvas = new OffscreenCanvas(SQUARE_PX, SQUARE_PX);
  const context = canvas.getContext("2d");
  if (!context) throw new Error("no canvas");
  const scale = SQUARE_PX / Math.min(image.naturalWidth, image.naturalHeight);
  const [width, height] = [image.naturalWidth * scale, image.naturalHeight * scale];
  context.fillStyle = "white";
  context.fillRect(0, 0, SQUARE_PX, SQUARE_PX);
  context.imageSmoothingQuality = "high";
  context.drawImage(image, (SQUARE_PX - width) / 2, (SQUARE_PX - height) / 2, width, height);
  return canvas.convertToBlob();
}
