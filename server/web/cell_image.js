// The colours of nets and of a grid's cells. "signpost render" has the same.

const NET_COLOURS = ["#5a6779", "#f06a00", "#1d9a6c", "#9b51e0", "#d6408f", "#0e9bb5", "#8a8f00"];

/** @param {number} net From 0, largest first; -1 for none. */
export function netColour(net) {
  return net < 0 ? "#d9372c" : NET_COLOURS[net === 0 ? 0 : 1 + ((net - 1) % (NET_COLOURS.length - 1))];
}

/**
 * @param {string} cell
 * @param {string} net
 * @returns {[string, number]} A colour, and how much of it goes over white.
 */
function tintOf(cell, net) {
  if (cell === "#") return ["#8793a5", 1];
  if (cell === "x") return ["#d9372c", 0.8];
  if (net === "!") return [netColour(-1), 0.45];
  if (net > "a") return [netColour(net.charCodeAt(0) - "a".charCodeAt(0)), 0.4];
  return ["#b08d3c", cell === "." ? 0 : 0.1 + Number(cell) / 30];
}

/**
 * @param {string[]} rows
 * @param {string[]} netRows May be empty.
 * @returns {HTMLCanvasElement} With a pixel for each cell.
 */
export function paintCells(rows, netRows) {
  const image = new ImageData(rows[0].length, rows.length);
  const pixels = new Uint32Array(image.data.buffer);
  const known = new Uint32Array(1 << 14);
  /** @type {(tint: [string, number]) => number} */
  const pixelOf = ([colour, share]) => {
    const channels = [1, 3, 5].map((at) => 255 - share * (255 - parseInt(colour.slice(at, at + 2), 16)));
    return new Uint32Array(Uint8Array.from([...channels, 255]).buffer)[0];
  };
  rows.forEach((row, y) => {
    const nets = netRows[y] ?? "a".repeat(row.length);
    for (let x = 0; x < row.length; x++) pixels[y * row.length + x] = known[(row.charCodeAt(x) << 7) | nets.charCodeAt(x)] ||= pixelOf(tintOf(row[x], nets[x]));
  });
  const canvas = document.createElement("canvas");
  canvas.width = image.width;
  canvas.height = image.height;
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}
