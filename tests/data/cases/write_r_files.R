# Writes the R files in this folder. All values are invented.
library(haven); set.seed(1); n <- 30
d <- data.frame(g=factor(rep(c("lo","hi",NA),10),levels=c("lo","hi")), x=round(rnorm(n,50,5),2))
d$g <- addNA(d$g); d$z <- scale(round(rnorm(n),2)); d$m <- matrix(round(rnorm(2*n),2),n,dimnames=list(NULL,c("a","b")))
d$when <- as.POSIXct("2024-01-01 00:30",tz="Asia/Tokyo")+(0:29)*7*86400+rep(c(0,86400),15)
d$day <- as.Date("2024-01-01")+0:29; d$wait <- as.difftime(round(runif(n,1,50),1),units="hours")
d$sat <- labelled_spss(c(9,rep(1:3,length.out=29)),c(poor=1,fair=2,good=3,refused=9),na_values=9,label="Satisfaction")
d$pay <- labelled_spss(c(round(rnorm(29,300,20)),-2),c(none=-2),na_range=c(-5,-1))
d$ok <- c(NA,runif(29)>.5); d$k <- c(1:29*3L,NA); d$town <- rep(c("Köln","Bonn","Bonn","Ulm",NA),6); d$l <- I(as.list(1:30)); d$seq <- 1:30
d$x2 <- round(rnorm(n),2); names(d)[ncol(d)] <- "x"; rownames(d) <- paste0("r",1:30)
f <- compiler::cmpfun(function(a) a+1); e <- y~x; small <- data.frame(a=1:3); mod <- lm(a~1,small)
save(f,d,e,small,mod,file="awkward.RData",compress="bzip2",compression_level=3); save(f,d,file="ascii.RData",ascii=TRUE); saveRDS(d,"ascii.rds",ascii=TRUE)
haven::write_sas(data.frame(g=rep(c("a","b"),10),x=round(sin(1:20),2)),"sines.sas7bdat"); system("gzip -9nf sines.sas7bdat")
