const PATHS = {
  bell: 'M5 17h14l-1.5-2.5V10a5.5 5.5 0 0 0-11 0v4.5zM10 20.5h4M12 3v1.5',
  chart: 'M4 4v16h16M8.5 16v-4M13 16V7.5M17.5 16v-6',
  search: 'M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.5 15.5L20 20',
  layers: 'M12 4l8.5 4.5L12 13L3.5 8.5zM3.5 12.5L12 17l8.5-4.5M3.5 16.5L12 21l8.5-4.5',
  layout: 'M4 4.5h16v15H4zM4 9h16M4 16h16',
  braces: 'M9 4.5C4.5 4.5 9 12 4 12c5 0 .5 7.5 5 7.5M15 4.5c4.5 0 0 7.5 5 7.5c-5 0-.5 7.5-5 7.5',
  megaphone: 'M4 9.5v5h4l9 4.5V5L8 9.5zM8 14.5L9.5 20M20 10v4',
  signed: 'M6 3.5h8l4.5 4.5v12.5H6zM9 14l2.2 2.2L15.5 12',
  send: 'M20.5 3.5L3.5 10.5l7 3l3 7zM10.5 13.5l10-10',
  alert: 'M12 4L2.8 19.5h18.4zM12 10v4M12 16.8v.1',
  refused: 'M8.5 3.5h7l5 5v7l-5 5h-7l-5-5v-7zM9.5 9.5l5 5M14.5 9.5l-5 5',
  tray: 'M3.5 13.5L6 5h12l2.5 8.5V19h-17zM3.5 13.5h5l1 2.5h5l1-2.5h5',
  user: 'M8 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M4.5 20.5c1-7 14-7 15 0',
  ban: 'M3.5 12a8.5 8.5 0 1 0 17 0a8.5 8.5 0 1 0-17 0M6 6l12 12',
  plug: 'M9 3v4.5M15 3v4.5M6 7.5h12V11a6 6 0 0 1-12 0zM12 17v4',
  key: 'M3.5 16a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0M11.2 12.8L20 4M16.5 7.5l3 3',
  building: 'M5 20.5v-17h10v17M15 9.5h4v11M3 20.5h18M8.5 8h3M8.5 12h3M8.5 16h3',
  sliders: 'M4 7h16M4 17h16M9 4v6M15 14v6',
  clock: 'M3.5 12a8.5 8.5 0 1 0 17 0a8.5 8.5 0 1 0-17 0M12 7.5V12l3 2',
  menu: 'M4 6.5h16M4 12h16M4 17.5h16',
  close: 'M6 6l12 12M18 6L6 18',
  plus: 'M12 5v14M5 12h14',
  back: 'M14.5 6l-6 6l6 6',
  check: 'M5 12.5l4.5 4.5L19 7.5',
  download: 'M12 4v11M7.5 10.5L12 15l4.5-4.5M5 19.5h14',
  leave: 'M10 4H5v16h5M10 12h10M16 8l4 4l-4 4',
};
export type IconName = keyof typeof PATHS;

export const Icon = ({ name }: { name: IconName }) => (
  <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
    <path d={PATHS[name]} />
  </svg>
);
