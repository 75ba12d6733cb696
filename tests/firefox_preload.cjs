// Playwright sends emulation.setMediaFeaturesOverride for every new context, and released versions of Firefox
// reject it as unknown. This preload of Playwright's driver sends a command without effect instead.
const { stringify } = JSON;
JSON.stringify = (value, ...options) =>
  stringify(
    value?.method === "emulation.setMediaFeaturesOverride"
      ? { ...value, method: "session.status", params: {} }
      : value,
    ...options,
  );
