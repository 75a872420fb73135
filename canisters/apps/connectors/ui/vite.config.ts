import { appConfig } from "../../../../frontend/ui/build/app-config.ts";

export default appConfig(import.meta.dirname);
