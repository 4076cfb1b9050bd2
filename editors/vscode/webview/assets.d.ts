declare module "*.svg" {
  const dataUrl: string;
  export default dataUrl;
}
declare module "*.css";
