// Points are [x, y] pairs.
import { mean } from "./words.js";

export const centre = (polygon) => [0, 1].map((axis) => mean(polygon.map((point) => point[axis])));
export const distance = ([x, y], [u, v]) => Math.hypot(x - u, y - v);
export const shifted = (polygon, [dx, dy]) => polygon.map(([x, y]) => [x + dx, y + dy]);

export function contains(polygon, [x, y]) {
  const crossings = polygon.filter(([ax, ay], index) => {
    const [bx, by] = polygon.at(index - 1);
    return ay > y !== by > y && x < ax + ((bx - ax) * (y - ay)) / (by - ay);
  });
  return crossings.length % 2 === 1;
}
