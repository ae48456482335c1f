// Reads what was scanned or pasted: bins alone, or a table as a spreadsheet copies or saves it.

/** @typedef {{bin: string, group: number, about: string}} Pick */

// core/formats/pick_list.cc has the same titles.
const TITLES = {
  bin: "bin bincode binid binlocation storagebin location locationcode locationid loc stop place lagerplatz code bins locations",
  group: "group pickgroup",
  item: "item description itemdescription itemname product article artikel sku",
  quantity: "quantity qty pickqty pickquantity qtytopick qtyordered orderqty count amount pieces pcs menge anzahl",
};
const DELIMITERS = ["\t", ";", ",", "|"];
const ROWS_SEARCHED_FOR_HEADER = 30;

/** @param {string} cell */
function clean(cell) {
  return cell.replace(/^[\s\u200b]+|[\s\u200b]+$/g, "").replace(/^="(.*)"$/, "$1").replace(/^'(?=\d)/, "");
}

/**
 * @param {string} text
 * @param {string} delimiter
 * @returns {string[][]} Without blank rows, or blank cells at a row's end.
 */
function split(text, delimiter) {
  const cell = new RegExp(`(?: *"((?:[^"]|"")*)" *|([^${delimiter}\\n]*))([${delimiter}\\n]|$)`, "g");
  /** @type {string[][]} */
  const rows = [[]];
  for (const [, quoted, plain, ending] of text.matchAll(cell)) {
    const row = rows[rows.length - 1];
    row.push(clean(quoted?.replaceAll('""', '"') ?? plain));
    if (ending === delimiter) continue;
    while (row[row.length - 1] === "") row.pop();
    rows.push([]);
  }
  return rows.filter((row) => row.length > 0);
}

/**
 * @param {string[]} row
 * @returns {number[]} Where the row has each of TITLES; -1 where it does not.
 */
function findTitles(row) {
  const folded = row.map((title) => title.toLowerCase().replace(/(?<=.)[([].*|[^\p{L}\p{N}:]/gu, ""));
  return Object.values(TITLES).map((titles) => folded.indexOf(titles.split(" ").find((title) => folded.includes(title)) ?? "?"));
}

/**
 * @param {string[][]} rows Those below the header.
 * @param {number[]} columns
 * @returns {Pick[]}
 */
function readRows(rows, [bin, group, item, quantity]) {
  return rows.map((row) => {
    if (!row[bin]) throw new Error(`The row "${row.join(" ")}" has no bin.`);
    if (!row[group] !== !rows[0][group]) throw new Error(`Give every row a group, or none; see ${row[bin]}.`);
    if (!/^(-?\d{1,9}(\.0)?)?$/.test(row[group] ?? "")) {
      throw new Error(`The group of ${row[bin]} is "${row[group]}"; it must be a whole number.`);
    }
    const about = [row[quantity] && `${row[quantity]} ×`, row[item]].filter(Boolean).join(" ");
    return { bin: row[bin], group: Number(row[group] || 0), about };
  });
}

/**
 * @param {string} typed
 * @returns {Pick[]}
 * @throws {Error} With a message for the picker.
 */
export function parsePickList(typed) {
  const text = typed.replace(/\r\n?/g, "\n");
  let best = { found: 0, rows: [[""]], columns: [0] };
  for (const delimiter of DELIMITERS) {
    const rows = split(text, delimiter);
    rows.slice(0, ROWS_SEARCHED_FOR_HEADER).forEach((row, index) => {
      const columns = findTitles(row);
      const found = columns[0] < 0 ? 0 : columns.filter((column) => column >= 0).length;
      const below = () => rows.slice(index + 1).filter((other) => other.join() !== row.join());
      if (found > best.found) best = { found, rows: below(), columns };
    });
  }
  if (best.found > 0) return readRows(best.rows, best.columns);

  const rows = split(text.replace(/[;,]/g, "\t"), "\t");
  if (rows.length > 1 && rows.some((row) => row.length > 1)) {
    throw new Error('The list has several columns. Add a first row that titles the bins\' column "Bin".');
  }
  return rows.flat().filter(Boolean).map((bin) => ({ bin, group: 0, about: "" }));
}
