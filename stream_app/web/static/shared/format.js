// How numbers and times are written. All times are in UTC, as in the records.

export const UNKNOWN = "–";

const GROUPED = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const SMALL = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const UNITS = [["d", 86400], ["h", 3600], ["min", 60], ["s", 1]];

/** A value on any scale. */
export function number(value) {
  if (value == null) return UNKNOWN;
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-4)) return value.toExponential(2);
  return (size < 10 ? SMALL : GROUPED).format(value);
}

export const percent = (share) => (share == null ? UNKNOWN : `${Math.round(100 * share)}%`);

export const ratio = (value) => (value == null ? UNKNOWN : `${value.toFixed(2)}×`);

export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const seconds = (isoTime) => Date.parse(isoTime) / 1000;

/** Such as `2026-03-01 10:05:00`, which is also how charts take a time. */
export const fullTime = (epochS) => new Date(epochS * 1000).toJSON()?.slice(0, 19).replace("T", " ") ?? UNKNOWN;

export const clock = (epochS) => fullTime(epochS).replace(/:00$/, "");

export const when = (isoTime) => (isoTime == null ? UNKNOWN : clock(seconds(isoTime)));

/** The two largest units, such as `1 h 30 min`. */
export function duration(lengthS) {
  if (lengthS == null) return UNKNOWN;
  let left = Math.round(Math.abs(lengthS));
  const largest = UNITS.findIndex(([, size]) => left >= size);
  if (largest < 0) return "0 s";
  const parts = UNITS.slice(largest, largest + 2).flatMap(([unit, size]) => {
    const amount = Math.floor(left / size);
    left -= amount * size;
    return amount ? [`${amount} ${unit}`] : [];
  });
  return (lengthS < 0 ? "−" : "") + parts.join(" ");
}

export const KIND_NAMES = {
  forecast: "Forecast",
  threshold: "Threshold",
  surge: "Surge",
  sensor_silent: "Silent",
  sensor_clock: "Clock",
};
