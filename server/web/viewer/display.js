// How the viewer writes numbers, facts, choices and news.
import { byId, make } from "../dom.js";

/** @param {number | string} value */
export function formatNumber(value) {
  return Number(value).toLocaleString("en", { maximumFractionDigits: 2 });
}

/** @type {(count: number | string, noun: string) => string} */
export const formatCount = (count, noun) => `${formatNumber(count)} ${noun}${Number(count) === 1 ? "" : "s"}`;

/** @param {number} ms */
export function formatTime(ms) {
  const [value, unit] = ms < 1 ? [ms * 1000, "µs"] : ms < 1000 ? [ms, "ms"] : [ms / 1000, "s"];
  return `${value.toLocaleString("en", { maximumSignificantDigits: value < 100 ? 2 : 3 })} ${unit}`;
}

/** The server's messages have no capital and no full stop. @param {unknown} error */
export function formatError(error) {
  const text = error instanceof Error ? error.message : `${error}`;
  return /[.?]$/.test(text) ? text : `${text}.`;
}

/**
 * @param {string} id Of a description list.
 * @param {string[][]} rows Terms and values.
 */
export function showFacts(id, rows) {
  byId(id).replaceChildren(...rows.flatMap(([term, value]) => [make("dt", "", term), make("dd", "", value)]));
}

/** It stays until it is dismissed, or there is other news. @param {string} text */
export function showNews(text) {
  byId("news-text").textContent = text;
  byId("news").hidden = text === "";
}

/**
 * Keeps the choice if it is still there.
 * @param {HTMLSelectElement} select
 * @param {string[][]} options Values and texts.
 */
export function offer(select, options) {
  select.disabled = options.length < 2;
  if (JSON.stringify([...select.options].map(({ value, text }) => [value, text])) === JSON.stringify(options)) return;
  const chosen = select.value;
  select.replaceChildren(...options.map(([value, text]) => new Option(text, value, false, value === chosen)));
}
