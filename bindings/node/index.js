import { createRequire } from "node:module";

const native = createRequire(import.meta.url)("./prompt-fence.node");

export const { scan, fence, Scanner, Fence, Guard } = native;
