// `./x shell`: serves the shell from its source, and passes all else on to a local instance.
import { mergeConfig, type UserConfig } from "vite";

import config from "./vite.config.ts";

/** What `neutron dev --json` printed. */
const instance = JSON.parse(process.env.NEUTRON_READY ?? "") as { url: string; kernel: string };

const SOURCE = /^\/($|\?|@|src\/|node_modules\/|connections\/callback\.html)/;

export default mergeConfig(config, {
  clearScreen: false,
  server: {
    host: "127.0.0.1",
    strictPort: true,
    // The instance answers preflights itself, and no app may read the source.
    cors: false,
    // The default is the whole workspace, which holds the instance's keys.
    fs: { allow: ["..", "../../node_modules"] },
    proxy: {
      "/": {
        target: instance.url,
        bypass: ({ headers: { host }, url = "" }) =>
          host?.startsWith(`${instance.kernel}.`) && SOURCE.test(url) ? url : undefined,
      },
    },
  },
} satisfies UserConfig);
