// The first lesson's ten apartments, as [area, rent].

export const APARTMENTS = [
  [25, 6.7], [30, 6.5], [36, 8.8], [42, 8.8], [48, 9.4], [55, 12.2], [60, 12.0], [68, 14.1], [75, 13.9], [85, 16.8],
];
